"""Croatian, Bosnian and Serbian (ISO 639-3 `hbs`). Words are folded unless a comment says otherwise."""
