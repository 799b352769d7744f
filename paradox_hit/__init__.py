"""What surrounds the models: corpora, training, evaluation, reports and the command."""
