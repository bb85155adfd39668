"""Whom to cite for each downloadable set, and on what terms it may be used."""

_NOT_STATED = "not stated by the authors"

CREDITS = {
    "silberer2014": ("Silberer and Lapata (2014)", _NOT_STATED),
    "mcrae": (
        "McRae, Cree, Seidenberg and McNorgan (2005)",
        "non-commercial research and teaching; cite the article and the norms "
        "(see ReadMe_Terms_of_Use.txt)",
    ),
    "visa": ("Silberer, Ferrari and Lapata (2013)", _NOT_STATED),
    "fountain2010": ("Fountain and Lapata (2010)", _NOT_STATED),
    "battig": ("Baroni, Murphy, Barbu and Poesio (2010)", _NOT_STATED),
    "usf": ("Nelson, McEvoy and Schreiber (1998)", _NOT_STATED),
    "men": ("Bruni, Tran and Baroni (2014)", "CC BY 2.0 (see licence.txt)"),
    "wordsim353": ("Finkelstein et al. (2002)", _NOT_STATED),
    "mc30": ("Miller and Charles (1991)", _NOT_STATED),
    "rg65": ("Rubenstein and Goodenough (1965)", _NOT_STATED),
    "simlex999": ("Hill, Reichart and Korhonen (2015)", _NOT_STATED),
    "things": ("Hebart et al. (2019), Stoinski et al. and Tan et al. (2024)", _NOT_STATED),
    "multiview": (
        "Fei-Fei and Perona (2005), Greene and Cunningham (2006), Mallah, Cope and Orwell (2013), "
        "and Wah et al. (2011) with Zhang et al. (2019)",
        "not stated by the authors; treat as for research only",
    ),
    "german": (
        "Gurevych (2005), Zesch and Gurevych (2006), and Leviant and Reichart (2015)",
        _NOT_STATED,
    ),
    "sst2": ("Socher et al. (2013)", _NOT_STATED),
    "analogy": ("Mikolov, Chen, Corrado and Dean (2013)", _NOT_STATED),
    "wetlab": ("Naim, Song, Liu, Kautz, Luo and Gildea (2014)", _NOT_STATED),
    "rare_words": ("Luong, Socher and Manning (2013)", _NOT_STATED),
}
