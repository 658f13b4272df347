"""Models of a waveform as a sum of oscillators, after chapter 4 of Aichinger, "Diplophonic Voice" (2014)."""
