"""What the matrix factorisations (AE-NMCF, PMF and NMF) share."""
