"""words.h5: a codebook of visual words, and each picture's counts of them."""

from retag.files.room import check_memory
from retag.files.store.artifact import Record
from retag.methods.features.words import SAMPLES_A_WORD, count_words, train_codebook
from retag.stages.work import Work


def run(work: Work, record: Record) -> None:
    words = work.settings.words
    with work.open("features") as features:
        descriptors, offsets = features["descriptors"], features["offsets"][:]
        sampled = min(len(descriptors), SAMPLES_A_WORD * words)
        check_memory(4 * words * max(sampled, len(offsets)), "the codebook", "lower --words")
        codebook = train_codebook(descriptors, words, work.settings.seed)
        counts = count_words(descriptors, offsets, codebook, work.jobs)
    with work.create(record) as file:
        file.update(codebook=codebook, counts=counts)
