puts [{ "a\u0080": 1, "a\u0085": 2, "\u00e9?": 3 }, :"a\u0080", :"a\u0085"].inspect.dump
