"""From texts to answers: propose candidates, work out their features, score them, and select."""
