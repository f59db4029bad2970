"""The keywords of a photo program's keyword list, and which of them a name means."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from retag.keywords import clean_text, fold
from retag.tags.vocabulary import SEPARATOR
from retag.tags.word_forms import same_word, word_keys


@dataclass
class ListedKeyword:
    path: tuple[str, ...]
    is_category: bool = False
    """A category holds other keywords, and is never put on a photo itself."""
    synonyms: list[str] = field(default_factory=list)

    @property
    def full_name(self) -> str:
        return SEPARATOR.join(map(clean_text, self.path))


class ListIndex:
    """Finds the keywords of a list by their names, their synonyms, and other forms of these."""

    def __init__(self, keywords: Iterable[ListedKeyword], language: str) -> None:
        self._language = language
        self._by_key: defaultdict[str, list[tuple[str, bool, str]]] = defaultdict(list)
        for keyword in keywords:
            names = () if keyword.is_category else (keyword.path[-1], *keyword.synonyms)
            for number, name in enumerate(names):
                for key in word_keys(name, language):
                    self._by_key[key].append((name, number > 0, keyword.full_name))

    def find(self, name: str) -> list[str]:
        """Return the full names of the best matches. There are several if the name is ambiguous.

        The name as it is spelled comes before another form of it, and a keyword before a synonym.
        """
        ranks = {
            ((fold(listed) != fold(name), is_synonym), full_name)
            for key in word_keys(name, self._language)
            for listed, is_synonym, full_name in self._by_key.get(key, ())
            if same_word(name, listed, self._language)
        }
        best = min(ranks)[0] if ranks else None
        return sorted(full_name for rank, full_name in ranks if rank == best)
