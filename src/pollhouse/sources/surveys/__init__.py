"""Convert survey files to the respondent schema: mapping files, non-data rows and the CES codebook."""
