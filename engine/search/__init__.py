"""1:N search: Isomap projections and votes of patches order the gallery, and the matcher works down it."""

from engine.search.index import Index, search_entry
from engine.search.searching import search

__all__ = ["Index", "search", "search_entry"]
