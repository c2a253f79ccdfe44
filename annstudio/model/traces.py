"""What a saved .annmodel, and no export, keeps of its examples as a whole."""

from annstudio.model.model import Model


def traces(model: Model) -> list[str]:
    census = model.census
    kept = {
        "Coarse counts of each column's values, to notice new rows that have drifted.": census.tallies,
        "How the columns of numbers go together, to keep its suggestions within the data.": census.correlations,
        "A checksum of the table and half a bit for each row (a count sketch). They can show that many rows of a file "
        "were learned from, but never that any one was.": census.sketch and model.encoder.columns,
        "A few bits for each picture (a sieve, or Bloom filter). They can show that a picture was not learned from, "
        "but never that it was.": model.provenance.sieves,
    }
    return [words for words, held in kept.items() if held]
