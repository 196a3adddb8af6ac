"""Build the mineral library that ships with Orescope, and train its networks (3 minutes).

    python scripts/build_minerals.py s07_AV95_envi.sli

The file is the USGS Spectral Library Version 7, convolved to AVIRIS 1995, in ENVI's format.
"""

import re
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from orescope.io import envi
from orescope.minerals import materials, references
from orescope.minerals.network import Network
from orescope.minerals.regions import REGIONS

# Each material, and how the names of its records start. Mixtures are left out.
RECORDS = {
    "kaolinite": "Kaolinite |Kaol_wxl.others",
    "dickite": "Dickite |Nacrite ",
    "halloysite": "Halloysite |Endellite ",
    "muscovite": "Muscovite |Muscovite-|Paragonite ",
    "illite": "Illite ",
    "montmorillonite": "Montmorillonite |Montmorillonite-Na|Beidellite",
    "nontronite": "Nontronite",
    "saponite": "Saponite |Hectorite ",
    "chlorite": "Chlorite |Clinochlore |Clinochlore_Fe |Thuringite |Prochlorite ",
    "biotite": "Biotite |Annite |Siderophyllite ",
    "phlogopite": "Phlogopite ",
    "calcite": "Calcite |Aragonite |Limestone ",
    "dolomite": "Dolomite ",
    "siderite": "Siderite ",
    "magnesite": "Magnesite",
    "alunite": r"Alunite |Alunite[-_]K|Alunite0\.35K",
    "jarosite": "Jarosite |Jarosite_(Thin|on)",
    "gypsum": "Gypsum ",
    "actinolite": "Actinolite |Actinolite-|Nephrite |Smaragdite ",
    "tremolite": "Tremolite ",
    "hornblende": "Hornblende",
    "serpentine": "Serpentine |Antigorite |Lizardite |Chrysotile ",
    "epidote": "Epidote |ClinozoisiteEpidote ",
    "zoisite": "Zoisite ",
    "opal": "Opal |Opalized |Chalcedony ",
    "pyrophyllite": "Pyrophyllite ",
    "talc": "Talc ",
    "brucite": "Brucite ",
    "palygorskite": "Palygorskite ",
    "prehnite": "Prehnite ",
    "tourmaline": "Tourmaline |Elbaite ",
    "topaz": "Topaz (HS184.[23]|Harris|Glen|Jos|Mt)",
    "gibbsite": "Gibbsite ",
    "buddingtonite": "Buddingtonite ",
    "hematite": r"Hematite |Hematite_|Hematite\.02|Nanohematite ",
    "goethite": r"Goethite |Goethite_Thin|Goethite0\.02|Limonite ",
    "malachite": "Malachite ",
    "azurite": "Azurite ",
    "chrysocolla": "Chrysocolla ",
    "quartz": "Quartz ",
    "feldspar": "(Albite|Microcline|Labradorite|Anorthite|Andesine|Bytownite) .*[23]B|Sanidine ",
    "pyroxene": "(Augite|Diopside|Hypersthene|Bronzite|Pigeonite|Hedenbergite) .*BECK",
    "olivine": "Olivine .*(GDS7|HS|NMNH)",
    "garnet": "(Almandine|Andradite|Grossular) .*BECK",
    "opaque minerals": "(Magnetite|Ilmenite|Pyrite|Pyrrhotite|Chalcopyrite|Galena) .*BECK",
    "desert varnish": "Desert_Varnish ",
    "zeolite": "(Clinoptilolite|Heulandite|Stilbite|Mordenite|Analcime|Laumontite) .*BECK",
    "green plants": "(Aspen .*green|Lawn_Grass|Oak |Juniper |Pinon|Engelmann|Manzanita|Maple|"
    "Sagebrush|Rabbitbrush|Saltbrush|Blackbrush|Buckbrush|Chamise|Russian|Lodgepole.*Needles-1)",
    "wood or dry plants": "Cedar_Shake |Plywood |Wood_Beam |Cardboard |Cheatgrass |Tumbleweed |"
    "Grass.*(NPV|Golden)|Willow_Dead|Lichen |Lodgepole.*Needles-[23]|Burlap|Particle|Strand|Paper",
    "plastic": "Plastic_(HDPE|LDPE|PVC|PETE|Tarp|Vinyl)",
}
ROUNDS = 900
GAP = 3  # deleted channels in a row that may be interpolated


def specimen(name: str) -> str:
    """The first word and the sample's id, without the suffix for its grain size."""
    first, sample = name.split()[:2]
    return f"{first.lower()}_{re.sub(r'[.][0-9a-z]+B?$', '', sample)}"


def build_library(path: Path) -> None:
    batch, names, _ = envi.read_library(
        path, envi.read_header(path.with_suffix(".hdr").read_text())
    )
    centres, used = batch.bands.centres, batch.bands.within(420, 2460)
    kept = []
    for material, pattern in RECORDS.items():
        for name, values in zip(names, batch.reflectance):
            is_good = values > 0
            is_whole = np.convolve(~is_good & used, np.ones(GAP + 1)).max() <= GAP
            if re.match(pattern, name) and is_whole and "RTGC" not in name:  # those are airborne
                kept.append((name, material, np.interp(centres, centres[is_good], values[is_good])))
    names, minerals, spectra = zip(*kept)
    np.savez_compressed(
        references.FILE,
        credit=references.CREDIT,
        centres=centres,
        widths=batch.bands.widths,
        reflectance=(np.array(spectra) * references.SCALE).round().astype(np.uint16),
        minerals=minerals,
        specimens=[specimen(name) for name in names],
        names=names,
    )
    print(f"{references.FILE}: {len(names)} spectra of {len(set(minerals))} materials.")


def build_networks() -> None:
    arrays = {}
    for region, share in zip(REGIONS, (1, 0.3)):
        named = materials.Materials(region)
        start = Network.untrained(region, len(named.odds) + 1)
        layers = start.trained(named.mixtures(), int(share * ROUNDS)).layers
        arrays |= {f"{region.name}_{n}": each.astype(np.float16) for n, each in enumerate(layers)}
    np.savez_compressed(materials.NETWORKS, **arrays)


if __name__ == "__main__":
    build_library(Path(sys.argv[1]))
    build_networks()
