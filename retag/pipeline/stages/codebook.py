"""words.h5: a codebook of visual words, and each picture's counts of them."""

from retag.methods.paper.words import SAMPLES_A_WORD, count_words, train_codebook
from retag.system.capacity import check_memory
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.features import Features
from retag.workdir.work import Work


def run(work: Work, record: ArtifactRecord) -> None:
    words = work.settings.words
    with work.open(Features) as features:
        descriptors, offsets = features.descriptors(), features.offsets()
        sampled = min(len(descriptors), SAMPLES_A_WORD * words)
        check_memory(4 * words * max(sampled, len(offsets)), "the codebook", "lower --words")
        codebook = train_codebook(descriptors, words, work.settings.seed)
        counts = count_words(descriptors, offsets, codebook, work.jobs)
    work.target(record).write(codebook=codebook, counts=counts)
