-- Scores are cached in each process's memory. Every row here can be worked out from the rest.
DROP TABLE figures;
