name: baskets
profile: baskets

flags:
  send_anonymous_usage_stats: false
