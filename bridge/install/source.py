"""Where the downloads come from, and how they are reached."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from qgis.core import QgsNetworkAccessManager
from qgis.PyQt.QtNetwork import QNetworkProxy


@dataclass(frozen=True)
class Source:
    folder: Path  # where downloads are put, or already lie
    offline: bool = False
    mirror: str = ""
    proxy: str = ""

    def proxies(self) -> dict[str, str]:
        """By scheme. With none, pip and urllib use those of the system."""
        if self.proxy:
            return dict.fromkeys(("http", "https"), self.proxy)
        network = QgsNetworkAccessManager.instance()
        proxy, kinds = network.fallbackProxy(), QNetworkProxy.ProxyType
        if proxy.type() not in (kinds.HttpProxy, kinds.HttpCachingProxy) or not proxy.hostName():
            return {}
        login = ":".join(quote(part, safe="") for part in (proxy.user(), proxy.password()))
        address = f"http://{login + '@' if proxy.user() else ''}{proxy.hostName()}:{proxy.port()}"
        direct = (urlsplit(url).hostname or url for url in network.noProxyList() if url)
        return {"http": address, "https": address, "no": ",".join(direct)}

    def variables(self) -> dict[str, str]:
        """For pip. Other users of a computer could read a command line."""
        variables = {f"{scheme}_proxy": address for scheme, address in self.proxies().items()}
        if self.mirror:
            variables["PIP_INDEX_URL"] = self.mirror
        if self.mirror.startswith("http://"):  # which pip would otherwise pass over
            variables["PIP_TRUSTED_HOST"] = urlsplit(self.mirror).netloc
        return variables


def without_logins(text: str) -> str:
    return re.sub(r"(?<=://)\S*@", "", text)
