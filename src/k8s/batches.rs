//! Reading many known objects: a few by name, and many of one kind and namespace by one list.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;

use super::{ApiError, Cause, Client, Query};
use crate::manifest::{Object, ObjectId};

/// Up to so many objects are asked for by name, which spares listing all their neighbours.
const MOST_BY_NAME: usize = 32;

fn neighbours(id: &ObjectId) -> Query {
    Query::all(&id.group, &id.kind).within(&id.namespace)
}

impl Client {
    /// What [`Self::get`] gives for each.
    pub async fn get_all(&self, ids: impl IntoIterator<Item = &ObjectId>) -> Result<Vec<Option<Object>>, ApiError> {
        self.read_all(ids.into_iter().map(|id| (id.clone(), neighbours(id))).collect()).await
    }

    /// What [`Self::get_like`] gives for each.
    pub async fn get_all_like(
        &self,
        objects: impl IntoIterator<Item = &Object>,
    ) -> Result<Vec<Option<Object>>, ApiError> {
        let wanted = objects.into_iter().map(|object| (object.id(), neighbours(&object.id()).at(object.api_version())));
        self.read_all(wanted.collect()).await
    }

    /// The metadata of those of the objects that exist.
    pub async fn existing(&self, ids: impl IntoIterator<Item = &ObjectId>) -> Result<Vec<Object>, ApiError> {
        let wanted = BTreeSet::from_iter(ids).into_iter().map(|id| (id.clone(), neighbours(id).metadata_only()));
        Ok(self.read_all(wanted.collect()).await?.into_iter().flatten().collect())
    }

    async fn read_all(&self, wanted: Vec<(ObjectId, Query)>) -> Result<Vec<Option<Object>>, ApiError> {
        let mut counts = BTreeMap::<&Query, usize>::new();
        wanted.iter().for_each(|(_, query)| *counts.entry(query).or_default() += 1);
        counts.retain(|_, count| *count > MOST_BY_NAME);
        let queries = Vec::from_iter(counts.into_keys());
        let lists = try_join_all(queries.iter().map(|query| self.list_by_name(query))).await?;
        let lists = BTreeMap::from_iter(queries.into_iter().zip(lists));
        let mut reads = Vec::new();
        for (id, query) in &wanted {
            let listed = lists.get(query).and_then(Option::as_ref);
            reads.push(async move {
                match listed {
                    Some(listed) => Ok(listed.get(&id.name).cloned()),
                    None => self.get_as(query, id).await,
                }
            });
        }
        try_join_all(reads).await
    }

    /// `None` for a user who may read objects only by name.
    async fn list_by_name(&self, query: &Query) -> Result<Option<BTreeMap<String, Object>>, ApiError> {
        let listed = match self.list(query).await {
            Err(error) if error.cause == Cause::Access => return Ok(None),
            listed => listed?,
        };
        let here = listed.into_iter().filter(|object| ["", &query.namespace].contains(&object.namespace()));
        Ok(Some(here.map(|object| (object.name().to_owned(), object)).collect()))
    }
}
