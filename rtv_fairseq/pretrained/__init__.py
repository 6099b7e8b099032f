"""Other people's models, converted for CTranslate2. They need the extra `pretrained`."""
