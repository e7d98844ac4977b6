"""Write a draft from a source with an encoder-decoder, then revise it by Q-decoding (Guo, 2015)."""
