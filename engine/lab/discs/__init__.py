"""What Merickel et al. do ahead of time: patches, kNN tables, feature selection and border errors."""
