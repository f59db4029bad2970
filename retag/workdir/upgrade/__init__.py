"""The one place that knows what earlier releases stored. All other code sees today's formats."""
