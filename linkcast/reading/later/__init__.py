"""What a later file takes from the job that it continues: fields, direction, layers and traits."""
