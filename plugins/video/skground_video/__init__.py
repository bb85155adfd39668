"""Words grounded in video: clip features, alignment with instructions, and captions."""

from typing import TYPE_CHECKING

from skground.utils import lazy_names

if TYPE_CHECKING:
    from skground_video._frames import ClipError
    from skground_video.aligner import InstructionAligner
    from skground_video.captioner import VideoCaptioner
    from skground_video.extractor import VideoEncoder
    from skground_video.metrics import caption_scores

__all__ = ["ClipError", "InstructionAligner", "VideoCaptioner", "VideoEncoder", "caption_scores"]

# Imported on first use, so that the aligner loads neither PyTorch nor FFmpeg.
_MODULES = {
    "_frames": ["ClipError"],
    "aligner": ["InstructionAligner"],
    "captioner": ["VideoCaptioner"],
    "extractor": ["VideoEncoder"],
    "metrics": ["caption_scores"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
