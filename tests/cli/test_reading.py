from pathlib import Path


def test_a_command_says_what_it_took_each_file_to_hold(run):
    result = run("evaluate vectors.vec --ratings ratings.csv --categories categories.csv")
    assert [line for line in result.err.splitlines() if line.startswith("Read ")] == [
        "Read ratings.csv: 351 pairs, with the words in 'word1', 'word2' and the ratings in "
        "'semantic', 'visual'.",
        "Read categories.csv: 24 words in 3 categories, from 'word', 'category'.",
        "Read vectors.vec: 27 rows of 16 dimensions.",
    ]


def test_each_refusal_names_the_option_that_settles_it(run):
    rows = ["cat-n,dog-n,Katze,Hund,4", "cat-n,bus-n,Katze,Bus,1", "fig-n,pear-n,Feige,Birne,3"]
    Path("tagged.csv").write_text("\n".join(rows))
    command = "evaluate vectors.vec --ratings tagged.csv --json"
    assert "--read ratings.columns=" in run(command).error
    command += " --read ratings.columns=1,2,5 --read ratings.header=no"
    assert "--read pattern='{}-?'" in run(command).error
    assert '"used": 3' in run(command, "--read", "pattern={}-?").out
