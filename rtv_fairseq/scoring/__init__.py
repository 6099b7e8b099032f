"""BLEU, consistency, RIBES and the order of terms."""
