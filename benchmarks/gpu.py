"""The same fits on a machine's processor and on its GPU, with ρ against the true similarities."""

from harness import report, timed
from made_up_words import Words

from skground import BimodalSAE, Views

WORDS = Words.make()


def compare(job, make, n_pictures):
    visual, words = WORDS.pictures(n_pictures)
    views = Views(text=WORDS.text[words], visual=visual)
    (gpu, on_gpu), (cpu, on_cpu) = (
        timed(lambda device=device: make(device=device, random_state=0).fit(views, words), 2)
        for device in ("cuda", "cpu")
    )
    rhos = (
        WORDS.rho(model.transform(views[:20_000]), words[:20_000]) for model in (on_gpu, on_cpu)
    )
    report(f"{job}, {n_pictures:,} pictures", gpu, cpu, "ρ {:.3f} and {:.3f}".format(*rhos))


if __name__ == "__main__":
    compare("`BimodalSAE()`", BimodalSAE, 20_000)
    compare("`from_paper()`", BimodalSAE.from_paper, 20_000)
    compare("`from_paper()`", BimodalSAE.from_paper, 200_000)
    compare(
        "`from_paper(batch_size=2048)`",
        lambda **params: BimodalSAE.from_paper(batch_size=2048, **params),
        200_000,
    )
