"""Choose the words of the built-in English table, by frequency and from WordNet."""

import pandas as pd

from skground_lexicon._wordnet import find_wordnet, open_wordnet, senses

N_COMMON, N_INFLECTED = 30_000, 60_000
MADE = ["noun.artifact", "noun.food"]
GROWN = ["noun.animal", "noun.plant", "noun.body"]
# A two-word noun is taken if both its words are among so many of the commonest.
PHRASE_RANKS = dict.fromkeys(MADE, 300_000) | dict.fromkeys(GROWN, 50_000)
OTHER_PHRASE_RANK = 10_000
WORD = r"[a-z]+(?:[-'][a-z]+)*"
# A word in lower case seldom means a name that is spelled like it.
NAME_WEIGHT = 0.2


def choose_words(by_frequency: pd.Index) -> pd.DataFrame:
    """Common words and WordNet's others by frequency, and then its phrases and its rarer things.

    The columns are each word's ``lemma`` in WordNet, and whether it ``is_visible``.
    """
    wordnet = open_wordnet(find_wordnet())
    lemmas = pd.DataFrame(
        [(name, each.lexname()) for each in wordnet.all_synsets() for name in each.lemma_names()],
        columns=["word", "kind"],
    )
    lemmas["word"] = lemmas["word"].str.replace("_", " ")
    # WordNet gives capitals to some plain things, such as a French horn.
    is_made = lemmas["kind"].isin(MADE)
    lemmas.loc[is_made, "word"] = lemmas["word"].str.lower()
    made = lemmas["word"][is_made].drop_duplicates()
    known = by_frequency[by_frequency.str.fullmatch(WORD)]
    rank = pd.Series(range(len(known)), known)

    # People write many of its compounds as one word, such as "wetsuit".
    closed = made.set_axis(made.str.replace("[ -]", "", regex=True))
    closed = closed[closed.index.isin(known) & ~closed.index.isin(lemmas["word"])]
    closed = closed[~closed.index.duplicated()]
    inflected = [word for word in known[N_COMMON:N_INFLECTED] if wordnet.morphy(word)]
    singles = known[(rank < N_COMMON) | known.isin([*lemmas["word"], *inflected, *closed.index])]
    phrases = _common_phrases(lemmas, rank)
    words = pd.Index([*singles, *phrases, *made[made.str.fullmatch(WORD)]], name="word").unique()

    visible = lemmas["word"][lemmas["kind"].isin(MADE + GROWN)]
    lemma = closed.reindex(words).fillna(words.to_series())
    is_visible = lemma.isin(visible) & (words.isin(known) | lemma.isin(made) & words.isin(phrases))
    return pd.DataFrame({"lemma": lemma, "is_visible": is_visible})


def _common_phrases(lemmas: pd.DataFrame, rank: pd.Series) -> pd.Series:
    is_noun = lemmas["kind"].str.startswith("noun")
    phrases = lemmas[is_noun & lemmas["word"].str.fullmatch(f"{WORD} {WORD}")]
    parts = phrases["word"].str.split(expand=True)
    rarest = parts.apply(lambda words: words.map(rank)).max(axis=1, skipna=False)
    is_taken = rarest < phrases["kind"].map(PHRASE_RANKS).fillna(OTHER_PHRASE_RANK)
    return phrases["word"][rarest[is_taken].sort_values(kind="stable").index]


def list_definitions(lemmas: pd.Series) -> pd.DataFrame:
    """For each sense of each word: the word's row, the sense's names and definition, and a weight.

    Within a part of speech, the k-th commonest sense has the weight 1 / k.
    """
    wordnet, rows = open_wordnet(find_wordnet()), []
    for row, lemma in enumerate(lemmas):
        for sense in senses(wordnet, lemma):
            names = [name.replace("_", " ") for name in sense.lemma_names()]
            is_name = lemma not in names and lemma in map(str.lower, names)
            text = f"{', '.join(names[:3])}: {sense.definition()}"
            rows.append((row, sense.pos().replace("s", "a"), text, NAME_WEIGHT if is_name else 1))
    table = pd.DataFrame(rows, columns=["row", "part", "text", "weight"])
    table["weight"] /= 1 + table.groupby(["row", "part"]).cumcount()
    return table
