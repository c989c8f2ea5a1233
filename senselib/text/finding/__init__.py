"""Finding where texts spell a network's labels. It knows the terms and their spellings, and nothing of vectors."""

from senselib.text.finding.finder import Finder
from senselib.text.finding.index import REVISION, TERM_INDEX, index_spellings, index_terms
from senselib.text.finding.matches import Matches, longest

__all__ = ["REVISION", "TERM_INDEX", "Finder", "Matches", "index_spellings", "index_terms", "longest"]
