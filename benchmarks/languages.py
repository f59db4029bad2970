"""How well does a name alone find its photos, in each language?

    python -m benchmarks.languages FEATURES.npz ANNOTATIONS

The features are those of MIRFlickr photos, and the folder has their annotations. The translations
are model-made. The table has the mean average precision with a name read as if it were English,
and with it read in the language that retag detects.
"""

import re
import sys
from functools import partial
from pathlib import Path

import numpy as np

from retag.backbones.catalog import load_backbone
from retag.backbones.sentences import read_cached
from retag.settings import Settings
from retag.system.vectors import unit_rows
from retag.tags.language import ENGLISH, detect_language
from retag.tags.spelling import spell_out
from retag.tags.vectors import read_names

NAMES = {
    "en": "animals, baby, bird, car, clouds, dog, flower, food, lake, night, people, portrait, "
    "river, sea, sky, sunset, tree, water",
    "pl": "zwierzęta, niemowlę, ptak, samochód, chmury, pies, kwiat, "
    "jedzenie, jezioro, noc, ludzie, portret, rzeka, morze, niebo, zachód słońca, drzewo, woda",
    "fi": "eläimet, vauva, lintu, auto, pilvet, koira, kukka, "
    "ruoka, järvi, yö, ihmiset, muotokuva, joki, meri, taivas, auringonlasku, puu, vesi",
    "de": "Tiere, Baby, Vogel, Auto, Wolken, Hund, Blume, "
    "Essen, See, Nacht, Leute, Porträt, Fluss, Meer, Himmel, Sonnenuntergang, Baum, Wasser",
    "fr": "animaux, bébé, oiseau, voiture, nuages, chien, fleur, "
    "nourriture, lac, nuit, gens, portrait, rivière, mer, ciel, coucher de soleil, arbre, eau",
    "tr": "hayvanlar, bebek, kuş, araba, bulutlar, köpek, çiçek, "
    "yemek, göl, gece, insanlar, portre, nehir, deniz, gökyüzü, gün batımı, ağaç, su",
    "hu": "állatok, kisbaba, madár, autó, felhők, kutya, virág, "
    "étel, tó, éjszaka, emberek, portré, folyó, tenger, ég, naplemente, fa, víz",
    "sv": "djur, bebis, fågel, bil, moln, hund, blomma, "
    "mat, sjö, natt, människor, porträtt, flod, hav, himmel, solnedgång, träd, vatten",
    "cs": "zvířata, miminko, pták, auto, mraky, pes, květina, "
    "jídlo, jezero, noc, lidé, portrét, řeka, moře, obloha, západ slunce, strom, voda",
    "it": "animali, neonato, uccello, auto, nuvole, cane, fiore, "
    "cibo, lago, notte, gente, ritratto, fiume, mare, cielo, tramonto, albero, acqua",
    "ru": "животные, младенец, птица, машина, облака, собака, цветок, "
    "еда, озеро, ночь, люди, портрет, река, море, небо, закат, дерево, вода",
    "ja": "動物, 赤ちゃん, 鳥, 車, 雲, 犬, 花, "
    "料理, 湖, 夜, 人々, ポートレート, 川, 海, 空, 夕焼け, 木, 水",
}


def average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    found = truth[np.argsort(-scores)]
    return float((np.cumsum(found) / np.arange(1, len(found) + 1))[found].mean())


def main(features: Path, annotations: Path) -> None:
    with np.load(features) as stored:
        photos, backbone = unit_rows(stored["features"].astype("f4")), str(stored["backbone"])
        numbers = [re.findall(r"\d+", name)[-1] for name in stored["photos"]]
    files = (annotations / f"{concept}.txt" for concept in NAMES[ENGLISH].split(", "))
    truths = [np.isin(numbers, file.read_text().split()) for file in files]
    read = partial(read_cached, load_backbone(backbone, Settings.precision))

    def quality(names: list[str], language: str) -> float:
        vectors, _ = read_names(read, spell_out(names, language))
        return np.mean(list(map(average_precision, vectors.pictured @ photos.T, truths)))

    print("| Language | Detected | Read as English | Read in the language |\n|---|---|---|---|")
    for language, listed in NAMES.items():
        names = listed.split(", ")
        detected = detect_language(names)
        before, after = quality(names, ENGLISH), quality(names, detected)
        print(f"| {language} | {detected} | {before:.2f} | {after:.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
