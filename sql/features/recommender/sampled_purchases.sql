-- The purchases of the sampled customers.
SELECT p.* FROM $purchases AS p JOIN $customers AS c ON c.customer_code = p.customer_code
