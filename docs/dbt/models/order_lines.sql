-- In your own project, this is the model that has a row for each order and product.
{{ config(materialized="table") }}

SELECT * FROM read_csv('{{ var("orders", "../../datasets/shop.csv") }}')
