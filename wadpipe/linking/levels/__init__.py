"""Maps and their slots. A level's facts are values, and their lumps are written last."""
