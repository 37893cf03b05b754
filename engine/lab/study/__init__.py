"""The comparison of feature sets by kernel Isomap (Han et al., sections III and IV-B)."""
