"""Users' tables and published data sets in, an Exam out."""
