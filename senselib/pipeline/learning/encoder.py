"""The encoder's files, copied to where executors can read them."""

from senselib.encoder import EncoderFiles
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.vectors.encoding import MODEL_FILE, TOKENIZER_FILE


def import_encoder(out: Location, encoder: EncoderFiles) -> Summary:
    (out / MODEL_FILE).write_bytes(encoder.model.read_bytes())
    (out / TOKENIZER_FILE).write_bytes(encoder.tokenizer.read_bytes())
    return {"width": encoder.width}
