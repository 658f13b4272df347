"""Acoustic measures of a voice: plain functions from waveforms to numbers. See docs/measures.md."""
