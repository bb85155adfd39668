"""The three autoencoders. ``_modules`` has their equations, and ``_base`` the course of a fit."""

lazy from skground.autoencoders._bimodal import BimodalSAE
lazy from skground.autoencoders._unimodal import DenoisingAE, StackedAE
lazy from skground.autoencoders.callbacks import TrackSimilarity

__all__ = ["BimodalSAE", "DenoisingAE", "StackedAE", "TrackSimilarity"]
