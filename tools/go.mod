module repoatlas/tools

go 1.26.0

ignore node_modules
