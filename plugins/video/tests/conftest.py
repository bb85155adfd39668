import av
import numpy as np
import pytest


@pytest.fixture(scope="session")
def write_clip():
    """Write RGB frames to a file, by default without loss."""

    def write(path, frames, codec="ffv1", pixels="bgr0", rotation=0, mirror=False):
        with av.open(str(path), "w") as container:
            stream = container.add_stream(codec, rate=25)
            stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
            stream.cctx.pix_fmt = pixels
            if rotation or mirror:
                stream.set_display_rotation(rotation, hflip=mirror)
            for frame in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
            container.mux(stream.encode())
        return str(path)

    return write


@pytest.fixture(scope="session")
def planted():
    """Recordings in which step "use noun3" shows object 3, for very uneven times."""
    random = np.random.default_rng(0)
    recordings, gold = [], []
    for _ in range(40):
        things = random.choice(8, 4, replace=False)
        steps = np.repeat(np.arange(4), random.choice([2, 4, 12], 4))
        # A stray object in each segment, so that changes alone do not show the boundaries.
        segments = [[int(things[step]), 100 + int(random.integers(5))] for step in steps]
        sentences = [f"Use the noun{thing}." for thing in things]
        recordings.append({"sentences": sentences, "segments": segments})
        gold.append(steps)
    return recordings, gold
