"""Set-up runs real venv and pip, on tiny libraries that only loopback servers offer."""

import hashlib
import io
import os
import subprocess
import tarfile
import time
from contextlib import ExitStack

import pytest
from orescope_qgis.bridge import engine, install
from orescope_qgis.bridge.install import libraries, pythons
from orescope_qgis.bridge.install.pythons import Computer
from qgis.core import QgsNetworkAccessManager, QgsProcessingException, QgsSettings
from servers import Index, wheel
from toolbox import Feedback, run

PYTHON = engine.find_python()
CORE, ROCK, GRAIN = wheel("core", needs=["grain"]), wheel("rock"), wheel("grain")
ARCHIVE = "1/cpython-3.12+1-{}.tar.gz"


@pytest.fixture
def serve():
    with ExitStack() as servers:

        def start(*files, login=None):
            index = servers.enter_context(Index(files, login))
            servers.callback(index.shutdown)
            return index

        yield start


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, serve):
    """No default address is left in place, and the check is that `core` imports."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "ORESCOPE_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    empty, home = serve().url, tmp_path / "Forêt 矿区 (1)"
    home.mkdir()
    for name, value in {"CONFIG_FILE": os.devnull, "INDEX_URL": empty, "RETRIES": "0"}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    monkeypatch.setattr(libraries, "CPU_INDEX", empty)
    monkeypatch.setattr(pythons, "RELEASES", empty)
    monkeypatch.setattr(engine, "home", lambda: home)
    monkeypatch.setattr(engine, "REQUIREMENTS", tmp_path / "requirements.txt")
    monkeypatch.setattr(install, "check", check)
    engine.REQUIREMENTS.write_text("# pins\ncore==1.0\nrock==1.0  # and why\n")
    return home


def check(python, feedback=None):
    script = "import core, grain; assert core.VERSION != '2.0'; print(core.VERSION)"
    done = subprocess.run([python, "-Ic", script], capture_output=True, text=True)
    if done.returncode:
        raise QgsProcessingException("The example failed.")
    return {"ENVIRONMENT": done.stdout.strip()}


def set_up(feedback=None, **parameters):
    return run("setupengine", feedback, **{"PYTHON": str(PYTHON)} | parameters)


def download(folder, feedback=None, **source):
    """With the pip that is already there, which spares making an environment."""
    libraries.Pip(
        PYTHON, install.Source(folder, **source), folder, feedback or Feedback()
    ).download()
    return {each.name for each in folder.glob("*.whl")}


def test_cancel_resume_and_upgrade(home, serve, monkeypatch):
    mirror = serve(CORE, ROCK, GRAIN, *(wheel("core", n, ["grain"]) for n in ("2.0", "3.0")))
    feedback = Feedback()

    def stall(name, content):
        if name == ROCK[0]:
            feedback.cancel()
            time.sleep(1)
        return content

    monkeypatch.setattr(libraries, "BATCH", 1)
    mirror.before_sending = stall
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        set_up(feedback, MIRROR=mirror.url)
    assert os.listdir(home) == ["downloads"]
    (home / "downloads" / GRAIN[0]).write_bytes(GRAIN[1][:99])  # as if cut short while copied

    mirror.before_sending = lambda name, content: content
    set_up(MIRROR=mirror.url)
    assert mirror.sent == [CORE[0], ROCK[0], ROCK[0], GRAIN[0]]
    first = engine.find_python()
    assert home in first.parents
    assert not engine.is_outdated()

    engine.REQUIREMENTS.write_text("core==2.0")  # which installs, and fails the check
    with pytest.raises(QgsProcessingException, match="example failed"):
        set_up(MIRROR=mirror.url)
    assert (engine.find_python(), check(first)["ENVIRONMENT"]) == (first, "1.0")
    assert len(list(home.glob("engine-*"))) == 1
    assert engine.is_outdated()

    engine.REQUIREMENTS.write_text("core==3.0")
    assert set_up(MIRROR=mirror.url, PYTHON="")["ENVIRONMENT"] == "3.0"
    assert {each.name for each in home.iterdir()} == {"engine.json", engine.find_python().parts[-3]}
    assert not first.exists()


def test_kept_downloads_set_up_offline_and_that_engine_can_be_adopted(home, serve, tmp_path):
    mirror, kept = serve(CORE, ROCK, GRAIN), tmp_path / "memory stick"
    set_up(MIRROR=mirror.url, KEEP=str(kept))
    own = engine.find_python().parents[1].rename(tmp_path / "own")
    assert engine.find_python() is None

    set_up(WHEELS=str(kept), MIRROR=mirror.url)
    assert len(mirror.sent) == len(os.listdir(kept)) == 3
    installed = engine.find_python()
    with pytest.raises(QgsProcessingException, match="failed the check"):
        set_up(EXISTING=str(PYTHON.parents[1]))
    assert engine.find_python() == installed
    set_up(EXISTING=str(own))
    assert engine.find_python() == own / "bin/python"

    (kept / GRAIN[0]).unlink()
    with pytest.raises(QgsProcessingException, match=r"(?s)missing from '.*memory stick'.*grain"):
        libraries.Pip(PYTHON, install.Source(kept, True), home, Feedback()).install()


def test_an_altered_download_is_refused(home, serve):
    mirror = serve(CORE, ROCK, GRAIN)
    mirror.before_sending = lambda name, content: wheel("core", needs=["worm"])[1]
    with pytest.raises(QgsProcessingException, match="damaged or was altered"):
        download(home, mirror=mirror.url)
    assert not list(home.glob("*.whl"))


@pytest.fixture
def qgis_proxy():
    def use(**settings):
        for name, value in settings.items():
            QgsSettings().setValue(f"proxy/proxy{name}", value)
        QgsNetworkAccessManager.instance().setupDefaultProxyAndCache()

    yield use
    QgsSettings().remove("proxy")
    use()


def test_the_proxy_of_qgis_is_used_and_its_password_is_never_shown(home, serve, qgis_proxy):
    proxy, feedback = serve(CORE, ROCK, GRAIN, login="ann:p@ss/"), Feedback()
    qgis_proxy(Enabled=True, Type="HttpProxy", Host="127.0.0.1", Port=proxy.server_port, User="ann")
    qgis_proxy(Password="hunter2")
    with pytest.raises(QgsProcessingException, match="proxy") as refusal:
        download(home, feedback)
    qgis_proxy(Password="p@ss/")
    assert len(download(home, feedback)) == len(proxy.sent) == 3
    shown = feedback.textLog() + str(refusal.value)
    assert "core-1.0" in shown
    assert not [each for each in ("hunter2", "p@ss", "p%40ss") if each in shown]


def test_a_given_proxy_is_used(home, serve):
    proxy = serve(CORE, ROCK, GRAIN)
    assert len(download(home, proxy=proxy.url)) == len(proxy.sent) == 3


def test_logins_are_cut_from_what_pip_says():
    said = "Failed to parse: http://ann:p@ss@proxy:80 twice"
    assert libraries.without_logins(said) == "Failed to parse: http://proxy:80 twice"


@pytest.mark.parametrize(
    ("has_small_build", "has_card"), [(True, False), (False, False), (True, True)]
)
def test_cuda_is_downloaded_only_for_a_card_or_for_lack_of_another_build(
    home, serve, monkeypatch, has_small_build, has_card
):
    monkeypatch.setattr(libraries, "wants_cuda", lambda: has_card)
    small, large, cuda = wheel("torch", "1.0+cpu"), wheel("torch", needs=["cuda"]), wheel("cuda")
    monkeypatch.setenv("PIP_INDEX_URL", serve(large, cuda).url)
    monkeypatch.setattr(libraries, "CPU_INDEX", serve(*[small] * has_small_build).url)
    engine.REQUIREMENTS.write_text("torch==1.0")
    feedback = Feedback()
    assert download(home, feedback) == (
        {small[0]} if has_small_build and not has_card else {large[0], cuda[0]}
    )
    assert ("3 GB" in feedback.textLog()) != has_small_build


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"PROXY": "ann:hunter2@127.0.0.1:9"}, "cannot hold a password"),
        ({"MIRROR": "127.0.0.1/simple"}, "must start with"),
        ({"WHEELS": os.path.dirname(__file__)}, "holds no .whl"),
        ({"EXISTING": os.path.dirname(__file__)}, "has no Python"),
        ({"PYTHON": __file__}, "not a 64-bit Python 3.11"),
    ],
)
def test_a_bad_choice_is_named(given, message):
    with pytest.raises(QgsProcessingException, match=message) as refusal:
        set_up(**given)
    assert "hunter2" not in str(refusal.value)


def test_one_set_up_at_a_time():
    with install._alone(), pytest.raises(QgsProcessingException, match="Another set-up"):
        set_up()


# Imitated computers. The layouts are those of OSGeo4W's python3 package, of QGIS.app for 3.40 and
# for 4, and of the installers from python.org. A script stands in for each Python.


def answer(says):
    return f"#!/bin/sh\necho {says} True\n"


def plant(root, files):
    for name, says in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(answer(says) if says else "#!/bin/sh\nexit 1\n")
        (root / name).chmod(0o755)


def computer(root, system, qgis_python):
    variables = {
        "LocalAppData": str(root / "Users/ann/AppData/Local"),
        "ProgramFiles": str(root / "Program Files"),
        "PATH": str(root / "usr/bin"),
    }
    return Computer(system, "x86_64", root, root / qgis_python, variables)


def osgeo4w(folder):
    python = {f"{folder}/apps/Python312/python.exe": "12 AMD64"}
    return python | {f"{folder}/bin/{name}": "" for name in ("o4w_env.bat", "python3.exe")}


@pytest.fixture
def release(serve, tmp_path, monkeypatch):
    """A Python to fetch, for each system."""
    files = {}
    for build, program, says in (
        ("x86_64-pc-windows-msvc", "python.exe", "12 AMD64"),
        ("aarch64-apple-darwin", "bin/python3", "12 arm64"),
        ("x86_64-unknown-linux-gnu", "bin/python3", "12 x86_64"),
    ):
        assert build in pythons.CHECKSUMS.read_text()
        plant(tmp_path / build, {program: says})
        with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
            archive.add(tmp_path / build, "python")
        files[ARCHIVE.format(build)] = content.getvalue()
    listed = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items())
    (tmp_path / "sums").write_text("".join(listed))
    index = serve(*((name[2:], content) for name, content in files.items()))
    monkeypatch.setattr(pythons, "CHECKSUMS", tmp_path / "sums")
    monkeypatch.setattr(pythons, "RELEASES", index.url)
    return index


def choose(home, computer, offline=False):
    return pythons.choose("", install.Source(home, offline), False, Feedback(), computer)


STANDALONE, MAC = "Program Files/QGIS 3.40.5", "Applications/QGIS.app/Contents"
USERS_OWN = "Users/ann/AppData/Local/Programs/Python/Python313/python.exe"
FRAMEWORK = "Library/Frameworks/Python.framework/Versions/3.12/bin/python3.12"


@pytest.mark.parametrize(
    ("system", "qgis_python", "files", "found"),
    [
        (
            "win32",
            "OSGeo4W/apps/Python312",
            osgeo4w("OSGeo4W") | {USERS_OWN: "13 AMD64"},
            USERS_OWN,
        ),
        ("win32", f"{STANDALONE}/apps/Python312", osgeo4w(STANDALONE), None),
        ("darwin", f"{MAC}/MacOS", {f"{MAC}/MacOS/bin/python3": "9 x86_64"}, None),
        ("darwin", f"{MAC}/Frameworks", {f"{MAC}/MacOS/python3.12": "12 arm64"}, None),
        ("darwin", f"{MAC}/MacOS", {FRAMEWORK: "12 arm64"}, FRAMEWORK),
        ("darwin", f"{MAC}/MacOS", {FRAMEWORK: "12 x86_64"}, None),  # under an Intel QGIS
        ("linux", "usr", {"usr/bin/python3": "12 x86_64"}, "usr/bin/python3"),
        ("linux", "usr", {"usr/bin/python3": "10 x86_64"}, None),
        ("linux", "usr", {"usr/bin/python3.12": ""}, None),  # with no python3-venv
    ],
)
def test_a_python_is_found_or_else_fetched(
    home, tmp_path, release, system, qgis_python, files, found
):
    plant(tmp_path, files)
    python = choose(home, computer(tmp_path, system, qgis_python))
    assert python == tmp_path / found if found else home in python.parents
    assert len(release.sent) == (found is None)


@pytest.mark.parametrize("folder", ["OSGeo4W", STANDALONE])
def test_windows_falls_back_on_the_python_of_qgis(home, tmp_path, folder):
    plant(tmp_path, osgeo4w(folder))
    python = choose(home, computer(tmp_path, "win32", f"{folder}/apps/Python312"), offline=True)
    assert python == tmp_path / folder / "apps/Python312/python.exe"
    assert pythons.libraries_beside(python) == tmp_path / folder / "bin"


def test_an_altered_python_is_never_unpacked(home, tmp_path, release):
    release.before_sending = lambda name, content: content + b"\0"
    with pytest.raises(QgsProcessingException, match=r"altered.*python3-venv"):
        choose(home, computer(tmp_path, "linux", "usr"))
    assert not os.listdir(home)


def test_offline_the_python_must_suit_the_wheels(home, tmp_path):
    plant(tmp_path, {"usr/bin/python3.11": "11 x86_64", "usr/bin/python3.13": "13 x86_64"})
    (home / "numpy-2.0-cp313-cp313-manylinux_2_28_x86_64.whl").touch()
    assert choose(home, computer(tmp_path, "linux", "usr"), offline=True).name == "python3.13"
