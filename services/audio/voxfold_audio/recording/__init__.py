"""What a recording needs before its voice is analysed: the right channel, no hum, and a check of its quality."""
