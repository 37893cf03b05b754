"""Error rates over a labeled set of photographs, in the terms of ISO/IEC 19795-1."""
