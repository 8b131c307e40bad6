"""From what the jobs found to tables, and the one object that reads them."""
