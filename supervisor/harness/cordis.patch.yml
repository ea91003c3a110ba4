- insert:
    - id: repoatlas
      name: repoatlas-harness
