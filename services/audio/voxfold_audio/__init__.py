"""Oscillator models, spans and voice measures of a waveform."""
