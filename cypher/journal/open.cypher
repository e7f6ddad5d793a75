CREATE (:Journal {id: $id, of: $of, cities: $cities, status: 'staging'})
