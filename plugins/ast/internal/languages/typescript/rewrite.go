package typescript

func rewrite(text []byte) []byte { return text }
