module repoatlas/tools

go 1.26.0
