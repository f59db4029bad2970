import pytest

from retag.tags.word_forms import same_word, word_keys

SAME = {
    "en": "Sea=sea, ice cream=icecream, close-up=close up, #sunset=sunset, cafe=café, dog=dogs, "
    "goose=geese, leaf=leaves, child=children, woman=women, church=churches, pony=ponies, "
    "tooth=teeth, old house=old houses, street light=streetlights, 35 mm=35mm, "
    "Düsseldorf=Duesseldorf, bird of prey=birds of prey",
    "de": "Baum=Bäume, haus=häuser, Berg=berge, Straße=Strassen, Brücke=Bruecke, Wolke=Wolken, "
    "altes Haus=alte Häuser, Kind=Kinder",
    "fr": "cheval=chevaux, œil=yeux, église=eglise, château=chateaux",
    "es": "flor=flores, pez=peces, árbol=arboles, flor roja=flores rojas, niña=niñas",
    "it": "gatto=gatti, fiore=fiori, chiesa=chiese",
    "ja": "サクラ=サクラ",
}
DIFFERENT = {
    "en": "fish=fishing, paint=painted, new=news, f/1.8=f/18, 1 1=11, c=c++, c=c#, pari=Paris, "
    "bas=bass, glass=glasses, cold=colder, !=?, build=built, fall=fallen",
    "de": "Bar=Bär, Wein=weinen, schon=schön, Kirche=Kirsche",
    "fr": "marche=marché, pâte=pâté, chien=chienne",
    "es": "niño=niña, gato=gatas, puerto=puerta, ano=año",
    "it": "porto=porta, pesce=pesca",
    "ja": "かき=かぎ",
}


def pairs(listed):
    return [(code, *pair.split("=")) for code, text in listed.items() for pair in text.split(", ")]


@pytest.mark.parametrize(("language", "one", "other"), pairs(SAME))
def test_forms_of_one_word_are_the_same_and_share_a_key(language, one, other):
    assert same_word(one, other, language)
    assert same_word(other, one, language)
    assert word_keys(one, language) & word_keys(other, language)


@pytest.mark.parametrize(("language", "one", "other"), pairs(DIFFERENT))
def test_words_that_only_look_alike_are_not(language, one, other):
    assert not same_word(one, other, language)
