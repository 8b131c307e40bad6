"""What the rules need: checks, the plan, job sizes, fingerprints and the results folder."""
