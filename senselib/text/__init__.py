"""Plain text: tokens, sentences, markup, languages, and matching lemmas to vectors."""
