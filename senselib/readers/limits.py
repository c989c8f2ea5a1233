"""The limits on input, all well above real use. Past one, a reader refuses the file."""

MAX_DIMENSIONS = 4096
MAX_RECORD_CHARACTERS = 256 * 2**20  # one line, CSV field, XML element or whole-file document, after decompression
MAX_SHEET_CELLS = 50_000_000  # from A1 to the last cell of a workbook's sheet, which is held in memory
MAX_WORD_BYTES = 10_000  # a word in a binary vector file
MAX_LEMMA_SENSES = 5000
MAX_CONCEPT_SENSES = 1000  # synonym edges grow with the square of this
MAX_EXPANDED_EDGES = 50_000_000  # made from relations between concepts; tables of edges stream and have no limit
MAX_ENTITY_CHARACTERS = 500  # an XML entity, which may name neither another entity nor a file
MAX_TITLE_LINES = 50  # above a table's header
MAX_LISTED_PROBLEMS = 20
