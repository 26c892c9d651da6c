"""Reading what models and people write: answers, words, sentences, steps and whole chains."""
