apiVersion: v1
kind: Namespace
metadata:
  name: shop-pr-PR_NUMBER
