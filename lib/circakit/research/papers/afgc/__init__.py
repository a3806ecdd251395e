"""The experiments of the AFGC paper (Pourzanjani, Herzog and Petzold 2015)."""
