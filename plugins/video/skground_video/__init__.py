"""Words grounded in video: clip features, alignment with instructions, and captions."""

lazy from skground_video._frames import ClipError
lazy from skground_video.aligner import InstructionAligner
lazy from skground_video.captioner import VideoCaptioner
lazy from skground_video.extractor import VideoEncoder
lazy from skground_video.metrics import caption_scores

__all__ = ["ClipError", "InstructionAligner", "VideoCaptioner", "VideoEncoder", "caption_scores"]
