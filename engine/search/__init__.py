"""1:N search: kernel Isomap projections order the gallery, and the matcher works down that order."""

from engine.search.projection import project
from engine.search.searching import SearchResult, search
from engine.search.shortlist import PROJECTION_SIZE

__all__ = ["PROJECTION_SIZE", "SearchResult", "project", "search"]
